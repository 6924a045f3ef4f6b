"""Word lists for redaction. They only add to the cues: a name or town that is not here can still be found."""


def _words(text: str) -> frozenset[str]:
    return frozenset(word.replace("_", " ") for word in text.split())


GIVEN_NAMES = _words(
    """Aaron Abdul Abigail Adam Adrian Ahmed Aisha Alan Albert Alberto Alejandro Alex Alexander Alexandra
    Alexis Alfred Ali Alice Alicia Alison Allison Amanda Amber Amelia Amir Amit Amy Ana Andre Andrea Andreas
    Andrew Andy Angela Anil Anita Ann Anna Anne Annie Anthony Antonio Arjun Arthur Ashley Audrey Ava Barbara
    Barry Beatrice Ben Benjamin Bernard Beth Betty Beverly Bill Billy Bob Bobby Bonnie Brad Bradley Brandon
    Brenda Brian Brittany Bruce Bryan Caleb Camila Carl Carla Carlos Carmen Carol Caroline Carolyn Catherine
    Charles Charlie Charlotte Cheryl Chloe Chris Christina Christine Christopher Cindy Claire Clara Claudia
    Colin Connie Craig Cynthia Dan Daniel Daniela Danielle Dave David Debbie Deborah Debra Denise Dennis Derek
    Diana Diane Diego Dmitri Donald Donna Doris Dorothy Douglas Dylan Edith Eduardo Edward Elaine Eleanor
    Elena Elijah Elizabeth Ella Ellen Emily Emma Eric Erica Erik Erin Esther Ethan Eugene Eva Evan Evelyn
    Fatima Felix Fernando Fiona Frances Francesca Francis Francisco Frank Fred Frederick Gabriel Gabriela Gary
    George Gerald Giovanni Giulia Gloria Gordon Grace Greg Gregory Hannah Hans Harold Harry Hassan Heather
    Helen Helena Henry Hiroshi Holly Howard Hugo Ian Ibrahim Ingrid Irene Isaac Isabel Isabella Ivan Jack
    Jackie Jacob Jacqueline Jake Jamal James Jamie Jane Janet Janice Jason Javier Jean Jeff Jeffrey Jennifer
    Jenny Jeremy Jerry Jesse Jessica Jill Jim Jimmy Joan Joanna Joao Joe Johan Johanna John Johnny Jon
    Jonathan Jorge Jose Joseph Josh Joshua Joyce Juan Judith Judy Julia Julian Julie Justin Karen Karl Kate
    Katherine Kathleen Kathryn Kathy Katie Kayla Keith Kelly Ken Kenji Kenneth Kevin Kim Kimberly Klaus Kyle
    Larry Lars Laura Lauren Lawrence Leah Lena Leo Leonard Leslie Liam Lillian Lily Linda Lisa Liz Logan Lori
    Louis Louise Luca Lucas Lucia Lucy Luis Luke Lydia Madison Manuel Marc Marco Marcus Margaret Maria Marie
    Marilyn Mario Mark Marta Martha Martin Mary Mateo Matt Matthew Maya Megan Mei Melanie Melissa Mia Michael
    Michelle Miguel Mike Mildred Miriam Mohamed Mohammed Molly Monica Muhammad Nadia Nancy Naomi Natalia
    Natalie Natasha Nathan Neil Nicholas Nick Nicole Nina Noah Nora Norma Norman Olga Oliver Olivia Omar Oscar
    Owen Pablo Pamela Patricia Patrick Paul Paula Pedro Peggy Peter Petra Philip Phillip Phyllis Pierre Priya
    Rachel Rafael Rahul Raj Ralph Randy Ravi Raymond Rebecca Ricardo Richard Rick Rita Rob Robert Roberto
    Robin Roger Ronald Rosa Rose Roy Russell Ruth Ryan Sabine Sally Sam Samantha Samuel Sandra Sanjay Sara
    Sarah Scott Sean Sebastian Sergei Sharon Sheila Shirley Simon Sofia Sophia Sophie Stanley Stefan Stella
    Stephanie Stephen Steve Steven Sue Susan Suzanne Sylvia Tanya Tara Teresa Terry Theodore Theresa Thomas
    Tiffany Tim Timothy Tina Todd Tom Tommy Tony Tracy Tyler Ursula Valerie Vanessa Veronica Victor Victoria
    Vincent Vivian Walter Wayne Wei Wendy William Willie Wolfgang Yuki Yusuf Yvonne Zachary Zoe"""
)

CITIES = _words(
    """Akron Albany Albuquerque Amsterdam Anaheim Anchorage Ann_Arbor Arlington Atlanta Austin Bakersfield
    Baltimore Baton_Rouge Berkeley Birmingham Boise Boston Bronx Brooklyn Cambridge Charleston Chicago
    Cincinnati Cleveland Colorado_Springs Columbus Dallas Dayton Denver Des_Moines Detroit Dublin Durham
    Edinburgh El_Paso Fort_Worth Fresno Hartford Honolulu Houston Indianapolis Jacksonville Kansas_City
    Las_Vegas Lexington Little_Rock London Long_Beach Los_Angeles Louisville Madrid Manchester Manhattan
    Melbourne Memphis Miami Milwaukee Minneapolis Mumbai Nashville New_Haven New_Orleans New_York Newark NYC
    Oakland Oklahoma_City Omaha Orlando Palo_Alto Paris Philadelphia Phoenix Pittsburgh Portland Raleigh Reno
    Richmond Rochester Sacramento Salt_Lake_City San_Antonio San_Diego San_Francisco San_Jose Seattle Spokane
    Springfield Sydney Syracuse Tacoma Tampa Toledo Toronto Tucson Tulsa Vancouver Wichita"""
)

STATES = _words(
    """AL AK AZ AR CA CO CT DC DE FL GA HI ID IL IN IA KS KY LA ME MD MA MI MN MS MO MT NE NV NH NJ NM NY NC
    ND OH OK OR PA PR RI SC SD TN TX UT VT VA WA WV WI WY Alabama Alaska Arizona Arkansas California Colorado
    Connecticut Delaware Florida Georgia Hawaii Idaho Illinois Indiana Iowa Kansas Kentucky Louisiana Maine
    Maryland Massachusetts Michigan Minnesota Mississippi Missouri Montana Nebraska Nevada New_Hampshire
    New_Jersey New_Mexico New_York North_Carolina North_Dakota Ohio Oklahoma Oregon Pennsylvania Rhode_Island
    South_Carolina South_Dakota Tennessee Texas Utah Vermont Virginia Washington West_Virginia Wisconsin
    Wyoming"""
)

# After a name or a town, these show that it names a disease, a scale or a body: "Glasgow Coma Scale".
EPONYM_NOUNS = _words(
    """academy association assessment body bodies catheter cell cells chromosome class classification college
    criteria definition diet disease diseases disorder encephalitis equation esophagus examination fever
    formula fracture grade guideline guidelines index inventory lymphoma maneuver model organization palsy
    phenomenon procedure protocol questionnaire reflex risk rule rules sarcoma scale score scores sign society
    stage staging study syndrome test thyroiditis trial triad tumor ulcer virus wort"""
)

# Capitalised words that are no part of a person's or a place's name.
ORDINARY_WORDS = _words(
    """a about after all also an and any are as at before best both but by can could current did do does
    during each for from given had has have he her his how i if in is it its last latest looking my next
    no none not of on or our per please recent she should since so that the their then there these they this
    those to unknown was we were what when where which while who why with would yes you your
    monday tuesday wednesday thursday friday saturday sunday today
    january february march april june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec
    african american asian black caucasian hispanic latino latina native english spanish
    account address admission admitted age allergies assessment baseline bedtime birth care chief clinical
    complaint consent contact copy data date day demographics denies details diagnosis discharge discharged
    dob dose education email emergency exam family female follow followed gender grade hepatitis history home
    id info information instructions insurance lab labs level male medicaid medicare medication medications
    mrn name night note notes number outcome patient patients phase phone physician plan portal presented
    presents provider pt reason record records referred report reports rest results review risk room safety
    seen service sex signature signed ssn stage states status summary team tel treated treatment type
    visit vitamin week year zip"""
)

# Words of diagnoses and headings, which writers capitalise as they do names.
CLINICAL_WORDS = _words(
    """acid acute advanced alcohol anxiety arm artery asthma attack back bipolar birth bladder blood bone
    bowel brain breast cancer chest child cold colon control copyright cough count death device diabetes
    drug dry ear eye factor fluid foot hand head heart high hip home joint key kidney knee left leg life
    liver loss low lung major mild moderate muscle neck nerve normal oral organ panel past present prostate
    pulse rate renal right scan severe shock skin sleep small source spine stress stroke substance surface
    system term thyroid total tract upper use valve vein vital ward weight wound"""
)

# Names that are everyday words too. In lower case, they are taken as the words.
NAME_WORDS = _words(
    """bell bill bird brown burn burns call case cook cross field fine free frost gold good grace grant gray
    green grey hall hill hope king lane light little long mark marks page park post price read rice rich rose
    sharp short stone strong swift wall waters weeks well wells white will wood young"""
)

# Parts of any hospital, which say nothing of where it is.
DEPARTMENTS = _words(
    """behavioral cardiology ccu community dermatology ed endocrinology er gastroenterology gi global icu
    inpatient internal mental micu nephrology neurology nicu obstetrics occupational oncology orthopedics
    outpatient pacu pain pathology pcp pediatrics pharmacy picu primary psychiatry public pulmonology
    radiology rheumatology sicu surgery urgent urology world"""
)
