"""The lesson maker, in which a teacher makes a lesson and its handout with no file to write."""
