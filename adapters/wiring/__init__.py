"""Making a desk: any flow with its store and models, and the two that are built in."""
