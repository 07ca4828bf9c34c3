"""Read a photo's date, place and description from its tags and sidecars.

Pillow parses EXIF and IPTC, and defusedxml parses XMP. These files only locate and interpret the
values. ExifRead and piexif miss the tags of some phones' files, exiv2 is under the GPL, and Exempi
has no wheels.
"""
