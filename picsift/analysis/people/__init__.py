"""Face vectors become people."""
