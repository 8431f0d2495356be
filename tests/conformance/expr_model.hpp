// Just enough of rocRoller's types for the two visitors of its Expression.cpp to compile unchanged.
#include <array>
#include <concepts>
#include <cstdio>
#include <limits>
#include <memory>
#include <string>
#include <variant>
#include <vector>

struct Expression;
using ExpressionPtr = std::shared_ptr<Expression>;

enum AlgebraicProperty { Commutative, Associative };
using AlgebraicProperties = std::array<bool, 2>;

struct Unary { ExpressionPtr arg; };
struct Binary { ExpressionPtr lhs, rhs; };
struct Ternary { ExpressionPtr lhs, r1hs, r2hs; };
struct Add : Binary {};
struct Subtract : Binary {};
struct MultiplyAdd : Ternary {};
struct Convert : Unary { std::string destinationType; };
struct Concatenate { std::vector<ExpressionPtr> operands; };

template <class T> concept CUnary = std::derived_from<T, Unary>;
template <class T> concept CBinary = std::derived_from<T, Binary>;
template <class T> concept CTernary = std::derived_from<T, Ternary>;
template <class T> concept CNary = std::same_as<T, Concatenate>;
template <class T> concept CCommutativeBinary = std::same_as<T, Add>;

using CommandArgumentValue = std::variant<int, unsigned, float>;
struct KernelArgument {
    std::string name;
    ExpressionPtr definition;
    std::string getName() const { return name; }
    ExpressionPtr getExpression() const { return definition; }
};
using AssemblyKernelArgumentPtr = std::shared_ptr<KernelArgument>;

// The visitors name these, but the test builds none.
struct Reinterpret : Unary { int destinationType; };
struct BitFieldExtract : Unary { int outputDataType, offset, width; };
struct BitfieldCombine : Binary { int srcOffset, dstOffset, width, srcIsZero, dstIsZero; };
struct MatrixMultiply : Ternary { int accumulationPrecision; };
struct ScaledMatrixMultiply { ExpressionPtr matA, matB, matC, scaleA, scaleB; int accumulationPrecision; };
enum class DataFlowTag {};
enum class PositionalArgument {};
using CommandArgumentPtr = std::shared_ptr<int>;
using WaveTilePtr = std::shared_ptr<char>;
namespace Register {
struct Value { bool sameAs(std::shared_ptr<Value> const& other) const { return this == other.get(); } };
using ValuePtr = std::shared_ptr<Value>;
}

struct Expression
    : std::variant<Add, Subtract, MultiplyAdd, Convert, Concatenate, CommandArgumentValue, AssemblyKernelArgumentPtr> {
    using variant::variant;
};

template <class T> ExpressionPtr make(T part) { return std::make_shared<Expression>(part); }
inline ExpressionPtr number(CommandArgumentValue value) { return make(value); }
inline ExpressionPtr argument(std::string name, ExpressionPtr definition = nullptr) {
    return make(std::make_shared<KernelArgument>(KernelArgument{name, definition}));
}
