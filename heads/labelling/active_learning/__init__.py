"""The fast head, the acquisition function and the accuracy estimate of the labelling page."""
