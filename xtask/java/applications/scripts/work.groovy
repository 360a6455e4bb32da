// Dynamic calls, changes to classes as they run, builders, and scripts that are compiled on the way.
trait Named {
    abstract String getName()
    String greet() { "I am $name" }
}

@groovy.transform.Canonical
class Item implements Named {
    String name
    BigDecimal price
    def methodMissing(String method, arguments) { "$method($arguments) of $name" }
}

def items = (1..2000).collect { new Item("item$it", it * 37 % 101 / 4) }
println items.groupBy { it.price.intValue() % 5 }.collectEntries { key, group -> [key, group*.price.sum()] }.sort()
println items.max { it.price }.greet()
println items[3].discount(10)

Integer.metaClass.squared = { -> delegate * delegate }
println((1..100).sum { it.squared() })

def fibonacci
fibonacci = { n -> n < 2 ? n as BigInteger : fibonacci(n - 1) + fibonacci(n - 2) }.memoize()
println fibonacci(90)

def page = new StringWriter()
new groovy.xml.MarkupBuilder(page).list { items.take(3).each { item(price: it.price, it.name) } }
println new XmlSlurper().parseText(page.toString()).item*.@price
println((1..20).collect { new GroovyShell().evaluate("(1..$it).inject(1G) { a, b -> a * b }") }.last())
