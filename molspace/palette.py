"""Okabe and Ito's colours, which stay apart for colour-blind eyes, on light and dark alike."""

BLUE, ORANGE, GREEN, PINK = "#0072B2", "#E69F00", "#009E73", "#CC79A7"
SKY, RED, YELLOW, GREY = "#56B4E9", "#D55E00", "#C9B900", "#8C939D"
SERIES = (BLUE, ORANGE, GREEN, PINK, SKY, RED, YELLOW)


def faded(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"
