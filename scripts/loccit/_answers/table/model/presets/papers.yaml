- id: title
  question: What is the paper's title?
- id: authors
  type: list
  question: Who wrote it?
- id: aim
  question: What does it set out to learn or to build?
- id: method
  question: How was the work done?
  notes: Name the design of the study, or the kind of method.
- id: data
  question: On what data or participants, and how many?
- id: main_result
  question: What is its main result?
  notes: Give the figure, and what it is compared with. Leave out results that it only cites from others.
- id: limits
  type: list
  question: Which limits of the work do the authors themselves admit?
- id: materials_shared
  type: yes_no
  question: Can readers get its data or code?
  notes: Say where in the note. Available on request is a no.
- id: funding
  type: list
  question: Who paid for the work?
