"""What documents of any format hold besides text: pictures, charts, diagrams and other files."""
