; A closure keeps its environment.
(define adder (lambda (n) (lambda (x) (+ x n))))
(define add-five (adder 5))

; A record is a heap type that the program defines as it runs.
(record node left right)
(define grow (lambda (depth) (if (< depth 1) () (node (grow (+ depth -1)) (grow (+ depth -1))))))
(define size (lambda (tree) (if tree (+ 1 (+ (size (node-left tree)) (size (node-right tree)))) 0)))
(define kept (grow 10))

; A weak reference does not keep its value.
(define to-kept (weak kept))
(define to-dropped (weak (grow 3)))

(define churn (lambda (times sum) (if (< times 1) sum (churn (+ times -1) (+ sum (size (grow 8)))))))
(print (churn 100 0))
(gc)
(print (add-five 37))
(print (size (weak-value to-kept)))
(print (cons (weak-value to-kept) (cons (weak-value to-dropped) (quote (end)))))
