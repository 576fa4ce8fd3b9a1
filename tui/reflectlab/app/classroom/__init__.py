"""The class in the app: the teacher's screens, and what a seat does for them."""
