// Times fastText's library from text to its top three labels, as `intent-bench` times ours.
// Usage: fasttext-timing MODEL QUERIES SECONDS. Prints the microseconds a query.

#include <chrono>
#include <fstream>
#include <iostream>
#include <sstream>

#include "fasttext.h"

int main(int, char** arguments) {
  fasttext::FastText model;
  model.loadModel(arguments[1]);
  std::stringstream queries;
  queries << std::ifstream(arguments[2]).rdbuf();

  std::vector<std::pair<fasttext::real, std::string>> top;
  auto pass = [&] {
    long answered = 0;
    queries.clear();
    queries.seekg(0);
    while (model.predictLine(queries, top, 3, 0.0)) answered++;
    return answered;
  };

  pass();
  auto start = std::chrono::steady_clock::now();
  std::chrono::duration<double> elapsed;
  long answered = 0;
  do {
    answered += pass();
    elapsed = std::chrono::steady_clock::now() - start;
  } while (elapsed.count() < std::stod(arguments[3]));
  std::cout << elapsed.count() * 1e6 / answered << std::endl;
}
