<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="scale.101" tests="4" failures="0" errors="0" skipped="1">
    <testcase classname="scale.101" name="readable"></testcase>
    <testcase classname="scale.101" name="ragged"></testcase>
    <testcase classname="scale.101" name="hidden 1"></testcase>
    <testcase classname="scale.101" name="speed"><skipped message="not measured: it needs a GPU">not measured: it needs a GPU</skipped></testcase>
  </testsuite>
  <testsuite name="scale.102" tests="4" failures="3" errors="0" skipped="1">
    <testcase classname="scale.102" name="readable"><failure message="mismatch: 6 of the 6 elements of c are wrong; c[0][0] is -1, but should be 5">mismatch: 6 of the 6 elements of c are wrong; c[0][0] is -1, but should be 5</failure></testcase>
    <testcase classname="scale.102" name="ragged"><failure message="mismatch, as in readable: 6 of the 6 elements of c are wrong; c[0][0] is -1, but should be 5">mismatch, as in readable: 6 of the 6 elements of c are wrong; c[0][0] is -1, but should be 5</failure></testcase>
    <testcase classname="scale.102" name="hidden 1"><failure message="mismatch, as in readable: 6 of the 6 elements of c are wrong; c[0][0] is -1, but should be 5">mismatch, as in readable: 6 of the 6 elements of c are wrong; c[0][0] is -1, but should be 5</failure></testcase>
    <testcase classname="scale.102" name="speed"><skipped message="not measured: it needs a GPU">not measured: it needs a GPU</skipped></testcase>
  </testsuite>
  <testsuite name="scale.103" tests="4" failures="3" errors="0" skipped="1">
    <testcase classname="scale.103" name="readable"><failure message="compile_error at kernel.cu:2: identifier &quot;offset&quot; is undefined">compile_error at kernel.cu:2: identifier &quot;offset&quot; is undefined</failure></testcase>
    <testcase classname="scale.103" name="ragged"><failure message="compile_error at kernel.cu:2: identifier &quot;offset&quot; is undefined">compile_error at kernel.cu:2: identifier &quot;offset&quot; is undefined</failure></testcase>
    <testcase classname="scale.103" name="hidden 1"><failure message="compile_error at kernel.cu:2: identifier &quot;offset&quot; is undefined">compile_error at kernel.cu:2: identifier &quot;offset&quot; is undefined</failure></testcase>
    <testcase classname="scale.103" name="speed"><skipped message="not measured: it needs a GPU">not measured: it needs a GPU</skipped></testcase>
  </testsuite>
  <testsuite name="scale.104" tests="4" failures="1" errors="0" skipped="1">
    <testcase classname="scale.104" name="readable"></testcase>
    <testcase classname="scale.104" name="ragged"></testcase>
    <testcase classname="scale.104" name="hidden 1"><failure message="mismatch: this showed only on a hidden case or on secret values, so its details are withheld">mismatch: this showed only on a hidden case or on secret values, so its details are withheld</failure></testcase>
    <testcase classname="scale.104" name="speed"><skipped message="not measured: it needs a GPU">not measured: it needs a GPU</skipped></testcase>
  </testsuite>
  <testsuite name="scale.105" tests="1" failures="0" errors="0" skipped="1">
    <testcase classname="scale.105" name="submission"><skipped message="Nothing was handed in.">Nothing was handed in.</skipped></testcase>
  </testsuite>
  <testsuite name="scale.106" tests="1" failures="0" errors="1" skipped="0">
    <testcase classname="scale.106" name="submission"><error message="Staff have to look at this upload: 2 files could be the solution.">Staff have to look at this upload: 2 files could be the solution.</error></testcase>
  </testsuite>
  <testsuite name="scale.107" tests="4" failures="0" errors="0" skipped="1">
    <testcase classname="scale.107" name="readable"></testcase>
    <testcase classname="scale.107" name="ragged"></testcase>
    <testcase classname="scale.107" name="hidden 1"></testcase>
    <testcase classname="scale.107" name="speed"><skipped message="not measured: it needs a GPU">not measured: it needs a GPU</skipped></testcase>
  </testsuite>
  <testsuite name="scale.108" tests="4" failures="0" errors="0" skipped="1">
    <testcase classname="scale.108" name="readable"></testcase>
    <testcase classname="scale.108" name="ragged"></testcase>
    <testcase classname="scale.108" name="hidden 1"></testcase>
    <testcase classname="scale.108" name="speed"><skipped message="not measured: it needs a GPU">not measured: it needs a GPU</skipped></testcase>
  </testsuite>
  <testsuite name="scale.109" tests="5" failures="4" errors="0" skipped="1">
    <testcase classname="scale.109" name="readable"><failure message="unwritten_output: not written yet: solve launches no kernel">unwritten_output: not written yet: solve launches no kernel</failure></testcase>
    <testcase classname="scale.109" name="ragged"><failure message="unwritten_output, as in readable: not written yet: solve launches no kernel">unwritten_output, as in readable: not written yet: solve launches no kernel</failure></testcase>
    <testcase classname="scale.109" name="timed"><failure message="unwritten_output, as in readable: not written yet: solve launches no kernel">unwritten_output, as in readable: not written yet: solve launches no kernel</failure></testcase>
    <testcase classname="scale.109" name="hidden 1"><failure message="unwritten_output, as in readable: not written yet: solve launches no kernel">unwritten_output, as in readable: not written yet: solve launches no kernel</failure></testcase>
    <testcase classname="scale.109" name="speed"><skipped message="not measured: it needs a GPU">not measured: it needs a GPU</skipped></testcase>
  </testsuite>
  <testsuite name="scale.110" tests="1" failures="0" errors="1" skipped="0">
    <testcase classname="scale.110" name="submission"><error message="not graded: it uses something that the grader does not support, so staff will look at it">not graded: it uses something that the grader does not support, so staff will look at it</error></testcase>
  </testsuite>
  <testsuite name="scale.111" tests="4" failures="0" errors="0" skipped="1">
    <testcase classname="scale.111" name="readable"></testcase>
    <testcase classname="scale.111" name="ragged"></testcase>
    <testcase classname="scale.111" name="hidden 1"></testcase>
    <testcase classname="scale.111" name="speed"><skipped message="not measured: it needs a GPU">not measured: it needs a GPU</skipped></testcase>
  </testsuite>
  <testsuite name="scale.112" tests="4" failures="0" errors="0" skipped="1">
    <testcase classname="scale.112" name="readable"></testcase>
    <testcase classname="scale.112" name="ragged"></testcase>
    <testcase classname="scale.112" name="hidden 1"></testcase>
    <testcase classname="scale.112" name="speed"><skipped message="not measured: it needs a GPU">not measured: it needs a GPU</skipped></testcase>
  </testsuite>
  <testsuite name="scale.113" tests="1" failures="0" errors="0" skipped="1">
    <testcase classname="scale.113" name="submission"><skipped message="Nothing was handed in.">Nothing was handed in.</skipped></testcase>
  </testsuite>
  <testsuite name="scale.114" tests="4" failures="0" errors="0" skipped="1">
    <testcase classname="scale.114" name="readable"></testcase>
    <testcase classname="scale.114" name="ragged"></testcase>
    <testcase classname="scale.114" name="hidden 1"></testcase>
    <testcase classname="scale.114" name="speed"><skipped message="not measured: it needs a GPU">not measured: it needs a GPU</skipped></testcase>
  </testsuite>
</testsuites>
