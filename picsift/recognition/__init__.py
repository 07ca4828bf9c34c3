"""Recognise pets and things from a few enrolled photos.

The library's mean is subtracted from each vector. A photo's score for a group is its mean cosine
with the group's three nearest photos. If the group's own photos typically score s with each other,
the threshold is 0.85 s, which tells one dog from another. It is at least 0.15 + s/2, which suits a
varied kind of product, and it rises with the number of groups. A group of one photo needs 0.65. A
photo that is nearer to a rejected photo than to any enrolled one stays out.

From 20 groups on, each enrolled photo acts as a stranger to the other groups, and one threshold is
set on those cosines.
"""
