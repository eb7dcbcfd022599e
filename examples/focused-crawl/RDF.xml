<task id="focused">
  <param id="manual" default="http://127.0.0.1:8080"/>
  <param id="topic" default="authentication"/>
  <filter id="page" in="${param.manual}/index.html">
    <follow topic="${param.topic}" count="30" offtopic="drop"/>
    <key id="title" css="head > title"/>
    <key id="url" value="${page._url}"/>
  </filter>
  <database table="pages" hashcode="page.url"/>
</task>
