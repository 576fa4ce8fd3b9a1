"""The app as a seat in a class: in a browser, on the teacher's computer."""
