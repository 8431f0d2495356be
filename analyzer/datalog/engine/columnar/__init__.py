"""Large joins, a column at a time. The loops define the results, and take over whatever this gives up."""
