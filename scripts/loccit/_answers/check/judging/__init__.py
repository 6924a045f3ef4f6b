"""Having a worker judge what statements mean, with decoys among them."""
