"""From the user's files to a model: preparing, recipes, stages, and what each update learns from."""
