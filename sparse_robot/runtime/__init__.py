"""Settings, the actor loop, the learner loop, evaluation and the run folder."""
