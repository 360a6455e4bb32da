;; Transactions, agents, lazy sequences, protocols and code that is compiled as it runs.
(require '[clojure.string :as string] '[clojure.pprint :refer [pprint]])

(def accounts (vec (repeatedly 8 #(ref 1000))))
(dorun (pmap (fn [n] (dosync (alter (accounts (mod n 8)) - n) (alter (accounts (mod (* n 3) 8)) + n)))
             (range 2000)))
(println (map deref accounts))

(def total (agent 0))
(doseq [n (range 1000)] (send total + n))
(await total)
(println @total)

(defprotocol Shape (area [shape]))
(defrecord Square [side] Shape (area [_] (* side side)))
(extend-type Long Shape (area [n] n))
(defmulti describe class)
(defmethod describe Number [n] (str "number " n))
(defmethod describe :default [other] (pr-str other))
(pprint (map (juxt area describe) [(->Square 3/2) 7 (->Square 12345678901234567890N)]))

(def primes (remove (fn [n] (some #(zero? (rem n %)) (range 2 (inc (Math/floor (Math/sqrt n)))))) (iterate inc 2)))
(println (->> primes (drop 1) (take 2000) (map #(mod % 10)) frequencies (into (sorted-map))))
(println (reduce + (for [n (range 100)] ((eval `(fn [x#] (* x# ~n))) n))))
(println (string/upper-case (try (/ 1 0) (catch ArithmeticException e (ex-message e)))))
(shutdown-agents)
