"""Skills, exam questions and records, and the status that follows from them."""
