"""`Scene`, and the objects that its methods return."""
