"""Which real tables are panels, and which are plain. Model-labelled, from the tables' names and columns.

A panel measures one person, animal, firm or place several times, and has a column that names it. A plain table has
one row for each case. Tables that are neither clearly, and second copies of a study, are left out.
"""

# Each panel, with the column that names its entity.
PANELS = dict(
    entry.split(":")
    for entry in """
    AER/Fatalities:state AER/Grunfeld:firm AER/Guns:state AER/Municipalities:municipality AER/OECDGas:country
    AER/PSID7682:id AER/TeachingRatings:prof AER/TravelMode:individual AER/USSeatBelts:state COUNT/rwm5yr:id
    DAAG/tinting:id Ecdat/Catsup:id Ecdat/Cigar:state Ecdat/Cigarette:state Ecdat/Cracker:id Ecdat/Crime:county
    Ecdat/Ketchup:Ketchup.hid Ecdat/LaborSupply:id Ecdat/Males:nr Ecdat/PatentsRD:fi Ecdat/Produc:state
    Ecdat/SumHes:country Ecdat/Train:id Ecdat/Tuna:Tuna.hid Ecdat/Yogurt:id Ecdat/incidents.byCountryYr:country_txt
    HLMdiag/ahd:subject HLMdiag/autism:childid HLMdiag/wages:id HSAUR/epilepsy:subject HSAUR/respiratory:subject
    HSAUR/schizophrenia2:subject HistData/GaltonFamilies:family carData/Blackmore:subject carData/KosteckiDillon:id
    carData/OBrienKaiserLong:id carData/Wong:id causaldata/abortion:fip causaldata/adult_services:id
    causaldata/gapminder:country causaldata/organ_donations:State datasets/ChickWeight:Chick datasets/DNase:Run
    datasets/Theoph:Subject dplyr/storms:name dragracer/rpdr_contep:contestant dslabs/us_contagious_diseases:state
    geepack/dietox:Pig geepack/koch:id geepack/muscatine:id geepack/ohio:id geepack/sitka89:tree geepack/spruce:id
    ggplot2/txhousing:city itsadug/eeg:Electrode lme4/Penicillin:plate lme4/VerbAgg:id lme4/grouseticks:BROOD
    lme4/sleepstudy:Subject lmec/UTIdata:Patid
    """.split()  # noqa: SIM905
)

PLAIN = """
    AER/Affairs AER/BankWages AER/CPS1985 AER/CPS1988 AER/CPSSW8 AER/CartelStability AER/CollegeDistance AER/CreditCard
    AER/DoctorVisits AER/EquationCitations AER/Fertility2 AER/GSOEP9402 AER/GSS7402 AER/GrowthDJ AER/HealthInsurance
    AER/HousePrices AER/Journals AER/MASchools AER/Medicaid1986 AER/NMES1988 AER/PSID1976 AER/PSID1982 AER/Parade2005
    AER/PhDPublications AER/RecreationDemand AER/SmokeBan AER/SportsCards AER/SwissLabor COUNT/azcabgptca
    COUNT/badhealth COUNT/lbw COUNT/loomis COUNT/rwm1984 DAAG/ais DAAG/biomass DAAG/cps1 DAAG/cricketer DAAG/frogs
    DAAG/monica DAAG/nswdemo DAAG/possum DAAG/spam7 Ecdat/Benefits Ecdat/BudgetFood Ecdat/BudgetUK Ecdat/Bwages
    Ecdat/CRSPday Ecdat/Clothing Ecdat/Computers Ecdat/FriendFoe Ecdat/Griliches Ecdat/HC Ecdat/HI Ecdat/Heating
    Ecdat/Kakadu Ecdat/Labour Ecdat/Mathlevel Ecdat/Schooling Ecdat/UnempDur Ecdat/Unemployment Ecdat/Workinghours
    Ecdat/breaches HSAUR/BtheB HSAUR/Forbes2000 HSAUR/schooldays HSAUR/skulls ISLR/Auto ISLR/Carseats ISLR/College
    ISLR/Credit ISLR/Hitters ISLR/Wage ISLR/Weekly KMsurv/bfeed KMsurv/bmt KMsurv/burn KMsurv/channing KMsurv/kidtran
    KMsurv/pneumon KMsurv/std asaur/hepatoCellular asaur/pharmacoSmoking asaur/prostateSurvival bakeoff/bakers
    boot/melanoma carData/Arrests carData/BEPS carData/CES11 carData/Chile carData/Cowles carData/Davis
    carData/GSSvocab carData/Ornstein carData/SLID carData/Salaries carData/UN carData/UN98 carData/WVS carData/Wells
    causaldata/credit_cards cluster/plantTraits datasets/airquality datasets/quakes dslabs/olive
    dslabs/reported_heights ggplot2/diamonds ggplot2/midwest ggplot2movies/movies heplots/Diabetes
    heplots/Iwasaki_Big_Five heplots/MockJury heplots/NeuroCog heplots/TIPI heplots/peng lattice/environmental
    """.split()  # noqa: SIM905
