"""Photos by when and where they were taken: the timeline, stacks, trips, the map and Home."""
