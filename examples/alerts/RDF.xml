<task id="price-watch" autotime="every 1h">
  <param id="site" default="http://127.0.0.1:8080"/>
  <filter id="list" in="${param.site}/page-2.html">
    <rows css="ul.items li"/>
    <key id="name" css="a"/>
    <key id="price" css=".price" type="number"/>
  </filter>
  <database table="prices" hashcode="list.name">
    <alert when="price &lt; old.price" url="${env.CHAT_WEBHOOK}">
      <body>{"msgtype":"text","text":{"content":"${list.name} fell from ${old:list.price} to ${list.price}"}}</body>
    </alert>
    <alert on="missing" url="${env.CHAT_WEBHOOK}">
      <body>{"msgtype":"text","text":{"content":"${list.name} has left the shop"}}</body>
    </alert>
  </database>
  <alert on="failure" url="${env.CHAT_WEBHOOK}">
    <body>{"msgtype":"text","text":{"content":"${run.task} failed: ${run.message}"}}</body>
  </alert>
</task>
