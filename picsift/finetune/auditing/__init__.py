"""Check a labelled or captioned set before anyone trains on it.

A label is suspect when the labels' names and the photo's ten nearest neighbours make another label
seven times as likely. Copies cannot vouch for each other, and names that mean nothing to the model
lower only `accuracy`. A caption is suspect when the round trip from its photo to it and back is
less likely than chance. An outlier is far from the rest of the set and from the nearest label.
"""
