// A tokeniser, a parser and an evaluator of arithmetic, run on generated text; then JSON and Java's classes.
function parse(text) {
    var tokens = text.match(/\d+|[-+*()]/g), next = 0;
    function atom() {
        if (tokens[next++] != "(") return { value: +tokens[next - 1] };
        var inner = sum();
        next++;
        return inner;
    }
    function chain(operators, operand) {
        var left = operand();
        while (operators.indexOf(tokens[next]) >= 0) left = { operator: tokens[next++], left: left, right: operand() };
        return left;
    }
    function sum() { return chain(["+", "-"], () => chain(["*"], atom)); }
    return sum();
}

var operations = { "+": (a, b) => a + b, "-": (a, b) => a - b, "*": (a, b) => a * b };
function evaluate(node) {
    return node.operator ? operations[node.operator](evaluate(node.left), evaluate(node.right)) : node.value;
}

var state = 1;
function random(bound) { return (state = (state * 48271) % 2147483647) % bound; }
function expression(depth) {
    return depth ? "(" + expression(depth - 1) + "+-*"[random(3)] + expression(depth - 1) + ")" : "" + random(9);
}

var results = new java.util.TreeMap();
for (var round = 0; round < 300; round++) {
    var text = expression(5), tree = JSON.parse(JSON.stringify(parse(text)));
    // `eval` and `Function` make the engine define a class each time.
    if (evaluate(tree) !== new Function("return " + text)()) throw new Error(text);
    results.put(String(evaluate(tree)), text.length);
}
print(results.size(), results.firstEntry(), results.lastEntry());

var worker = new java.lang.Thread(new java.lang.Runnable({ run: () => print("from a thread") }));
worker.start();
worker.join();
try { (function dive() { null.field; })(); } catch (error) { print(error.name, error.lineNumber); }
