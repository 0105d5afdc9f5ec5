<testsuites><testsuite name="s" file="tests/a.py">
<testcase classname="tests.a" name="one"/><testcase name="two"><skipped type="todo"/></testcase>
<testcase classname="tests.a" name="py"><failure message="TypeError: f() takes 1 &amp; got 2">Traceback (most recent call last):
  File "/no/checkout/lib.py", line 3, in f
tests/a.py:4: in py
E   AttributeError: module 'lib' has no attribute 'g'</failure></testcase>
<testcase classname="app.SumTest" name="jvm"><error type="java.lang.IllegalStateException"><![CDATA[java.lang.IllegalStateException: no
	at app.Sum.add(Sum.java:7)]]></error></testcase>
<testcase classname="app" name="rs"><flakyFailure/><failure type="test failure"/><system-err>thread 'rs' panicked at src/lib.rs:2:5:
assertion `left == right` failed</system-err></testcase>
<testcase classname="a.test.js" name="js"><failure>TypeError: f is not a function
    at g (file:///no/checkout/a.test.js:1:2)</failure></testcase>
</testsuite></testsuites>
