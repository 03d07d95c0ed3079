"""From predictions tables to tables, figures and pages."""
