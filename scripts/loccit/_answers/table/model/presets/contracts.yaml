- id: parties
  type: list
  question: Who are the parties?
  notes: Give each one's full name, and its role in brackets.
- id: effective_date
  type: date
  question: On what date does the agreement take effect?
  notes: If it names no such date, give the date that it is made or dated as of.
- id: first_term_ends
  type: date
  question: On what date does the first term end?
  notes: Work it out from the start and the length if both are stated. Leave renewals out.
- id: renews_by_itself
  type: yes_no
  question: Does it renew without anyone acting?
  notes: Renewal that needs a notice or a new agreement is a no. Put the notice needed to stop it in the note.
- id: exit_without_cause
  type: yes_no
  question: May a party end it during the term without giving a reason?
  notes: Declining to renew does not count. Say in the note who may, and on what notice.
- id: assignment
  type: choice
  question: What does a party need in order to transfer the agreement to someone else?
  choices: [nothing, notice, consent, not allowed]
  notes: Give the strictest rule that binds any party, and its exceptions in the note.
- id: change_of_control
  type: yes_no
  question: Does a takeover or merger of one party need the other's consent or a notice, or let the other leave?
  notes: A clause that only permits a transfer to a buyer of the business is a no.
- id: liability_cap
  type: text
  question: What is the most that a party can be made to pay?
  notes: Give the amount or the formula, and whom it protects. Excluding indirect loss is no cap.
- id: exclusivity
  type: yes_no
  question: Is a party barred from dealing with others in the same goods, services or rights?
- id: governing_law
  type: text
  question: Which place's law governs it?
  notes: Give only the place. The choice of court is another matter.
