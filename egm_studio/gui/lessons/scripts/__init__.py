"""What each lesson says and shows. Every step runs on the worker."""
