"""Find faces, group them into people, and keep the names that the user gives them.

Faces that share a photo show how strangers score, and the threshold is set 3.5 standard deviations
above that, but never below the model's published one. A custom model keeps 0.55 until three photos
have several faces. If the threshold moves far, the faces that you have not decided on are grouped
again.
"""
