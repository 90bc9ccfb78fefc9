"""Plain descriptions of pictures and plots, which the screen and the exports both draw."""
