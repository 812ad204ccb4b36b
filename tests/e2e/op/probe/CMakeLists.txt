# Marks the top of the repository that list_sum/ belongs to.
