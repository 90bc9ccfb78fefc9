"""Small parts that several views use, and their look."""
