// The online algorithms that are built in. Each is an Algorithm with a name and a step(), which takes a Step.

#include "solver/algorithms/adam-inl.hpp"
#include "solver/algorithms/easi-inl.hpp"
#include "solver/algorithms/infomax-inl.hpp"
#include "solver/algorithms/mm-inl.hpp"
#include "solver/algorithms/momentum-inl.hpp"
#include "solver/algorithms/orica-inl.hpp"
#include "solver/algorithms/saddle_kick-inl.hpp"

using Algorithms = AlgorithmList<Infomax, Easi, Momentum, Adam, Orica, MajorisationMinimisation, SaddleKick>;
