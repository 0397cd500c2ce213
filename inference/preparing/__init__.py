"""Making a model ready to run, once: which weights its name means, their download and their export."""
