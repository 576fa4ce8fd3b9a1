"""Progress of a class: a row for each learner, from their seats or from their handouts."""
