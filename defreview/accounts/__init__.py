"""Users, contributors, projects and roles."""
