"""Group photos by k-means, name the groups, and lay photos out by similarity.

Photos are ordered by a hash of their vectors, which makes the result repeatable. Ward's tree of the
first 3,000 is cut into k clusters, a start that agrees better with real categories than k-means++.
Spherical k-means refines the centres on 12,000 photos, and every photo joins its nearest centre.

Unless k is given, it is chosen between 2 and about the root of the number of photos, at most 60, by
silhouette x log k. The silhouette alone prefers two or three vague clusters.
"""
