"""From a recipe to a fitted learner."""
