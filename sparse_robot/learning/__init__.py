"""Networks, the actor-critic, the classifier, and the seams that methods plug into."""
