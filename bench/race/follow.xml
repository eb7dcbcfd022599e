<task id="race">
  <param id="start"/>
  <http concurrency="32"/>
  <filter id="page" in="${param.start}">
    <follow depth="-1"/>
    <key id="url" value="${page._url}"/>
    <key id="title" css="title"/>
    <key id="heading" css="h1, h2"/>
    <key id="text" css="p" join="&#10;"/>
  </filter>
  <database table="pages" hashcode="page.url"/>
</task>
