# How a user might settle each question after a trial. The trial ran on other documents than the measured ones,
# and each fork that its reader named was decided as the labels of those other documents decide it.
exclusivity: >-
  An exclusive licence or appointment counts, whichever party it binds. Owning something exclusively does not.
termination_for_convenience: >-
  One party's right is enough, even if it opens only after some time or costs a fee. Notice that only stops a
  renewal does not count.
change_of_control: >-
  Automatic termination counts. A clause that merely allows a transfer to a buyer or successor, with no consent,
  notice or condition, does not.
anti_assignment: >-
  An outright ban on assigning the contract counts, and so does a rule that binds only one party. A licence that
  is only called non-transferable does not, and nor does a clause that only binds successors and assigns.
minimum_commitment: >-
  A stated minimum payment or quantity for a period counts, even if the figure is redacted. Forecasts, goals and
  best efforts do not.
audit_rights: >-
  Any right to inspect the other party's records or premises counts, even only to verify payments. A duty to
  keep records or send reports does not.
cap_on_liability: >-
  Excluding indirect or consequential damages counts as a cap, and so does a sole remedy, with or without an
  amount. Answer from this document alone, even if it refers to another.
nda_1: >-
  Yes if the definition depends on marking or designation. No only if it says that unmarked information is
  protected too. A definition that does not mention marking is absent.
nda_2: >-
  No if the definition names business, financial or other non-technical information. Yes if all that it names is
  technical. Absent if it names no subject matter.
nda_4: Yes needs a clause that ties use to a stated purpose.
nda_5: >-
  Representatives who include employees count. A general ban on disclosure that never mentions employees is absent.
nda_7: >-
  Yes needs outside advisers, consultants or agents among those who may be told. No if disclosure is expressly
  limited to employees or other insiders. A general ban on disclosure, with no list of recipients, is absent.
nda_10: Keeping the negotiations or discussions secret counts.
nda_16: Return or destruction that is due only on request, with no word of termination, is absent.
nda_17: >-
  Yes needs an express permission to make copies. A ban on copying, even one that consent can lift, is no.
  Mentioning copies in a clause on return or retention is absent.
nda_18: A ban on soliciting or approaching the other's staff or agents counts. One about customers only does not.
nda_19: >-
  Yes needs an obligation that is said to outlast the agreement's end or term. A fixed period of confidentiality
  alone is absent.
nda_20: >-
  Yes needs an express right to keep a copy after return or destruction. No needs an express ban on keeping any.
  A plain duty to return all copies is absent.
