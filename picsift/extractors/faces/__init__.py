"""Faces: detect, align and embed, as in FaceNet (Schroff, Kalenichenko and Philbin, 2015)."""
