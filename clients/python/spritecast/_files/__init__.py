"""Reads files of points and trajectories, and plays them to a scene."""
