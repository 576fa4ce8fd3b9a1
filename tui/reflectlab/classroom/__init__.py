"""A class: one server on the teacher's computer, and a seat in a browser for each learner."""
