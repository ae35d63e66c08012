"""Shows and plays a file's frames in a scene."""
