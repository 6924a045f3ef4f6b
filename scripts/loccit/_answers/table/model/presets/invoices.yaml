- id: supplier
  question: Who issued the invoice?
- id: customer
  question: To whom is it addressed?
- id: invoice_number
  question: What is the invoice's own number?
  notes: Not an order, customer or account number.
- id: issued
  type: date
  question: On what date was it issued?
- id: due
  type: date
  question: By what date must it be paid?
- id: net
  type: money
  question: What is the amount before tax?
- id: tax
  type: money
  question: How much tax is charged in all?
- id: total
  type: money
  question: What is the total, with tax?
  notes: Before any payment already made is taken off. A credit note's total is negative.
- id: purpose
  question: What is it for?
