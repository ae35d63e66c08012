"""The numbers, colours and places that many cases use."""

import math

NAN, INF, QUARTER_TURN = math.nan, math.inf, math.pi / 2
ABOUT_Z = [0, 0, math.sqrt(0.5), math.sqrt(0.5)]  # A quarter turn, from +X to +Y.
BLACK, WHITE = (0, 0, 0), (255, 255, 255)
RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)
SPOT = (20, 20)  # Where `square` draws unless told.
SQUARE = (16, 16, 8, 8)  # The pixels that it covers there.
CORNERS = [[10, 10], [50, 10], [50, 50], [10, 50]]
SMALL = [64, 64]  # A picture size for cases with a 3D camera, whose centre must be known.
TOKEN = "correct horse battery staple"
NO_FAILURES = {"errors": [], "dropped": 0}
