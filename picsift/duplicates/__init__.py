"""Find copies and bursts, and move spare copies to the system's trash.

A 16 x 16 signature finds candidate copies, in any rotation or mirroring. Their thumbnails must then
agree in shape, time taken, alignment, exposure, local detail and colour. Documents, and every copy
that is about to be trashed, are compared again at up to 1,024 pixels.

Similar photos are judged by vector distance and by their signatures, more leniently if they were
taken within 10 seconds. Above 4,000 photos, an inverted file finds the candidates.

Each search looks for candidates again, but the catalogue caches what comparing their pixels showed.
"""
