"""Tables, the roles of their columns, and simulated samples."""
