"""Tables: found by their drawn lines or by their white space, divided into rows, and joined over pages."""
