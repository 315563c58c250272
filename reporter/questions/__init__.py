"""A module for each question, and the stages that they share. Nothing else asks which it is."""
