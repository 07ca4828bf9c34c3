"""Read, check and split the user's photos, in whichever form they are kept."""
